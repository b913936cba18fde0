export { SseTransport } from './sse-transport.ts';
export { StreamableHttpTransport } from './streamable-http-transport.ts';
export { createRoute } from './route.ts';
export { memoryTokenCache } from './oauth/authorizer.ts';

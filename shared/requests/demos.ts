export const DEMO_REQUESTS = {};

export interface DemoResults {}

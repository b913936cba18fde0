export const HOST_REQUESTS = {};

export interface HostResults {}

export const RELAY_REQUESTS = {};

export interface RelayResults {}

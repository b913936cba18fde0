export const AUTHORIZATION_REQUESTS = {};

export interface AuthorizationResults {}

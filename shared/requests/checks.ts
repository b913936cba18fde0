export const CHECK_REQUESTS = {};

export interface CheckResults {}

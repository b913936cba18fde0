export const RESULT_REQUESTS = {};

export interface ResultResults {}

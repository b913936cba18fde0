import usual from '../../vitest.config.js';

export default { test: { ...usual.test, include: ['test/keyring/*.test.js'] } };

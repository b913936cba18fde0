import { bundle } from '../bundle.js';
import { ensureDependencies } from '../dependencies.js';

ensureDependencies();
await bundle();

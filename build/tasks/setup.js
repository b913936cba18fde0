import { setUp } from '../prepare.js';

setUp({ virtualDisplay: true });

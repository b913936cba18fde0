import { setUp } from '../prepare.js';

setUp({ forTests: true });

// Imported before the bridge: zod would otherwise try `new Function`, which the window's policy reports as a fault.
import { config } from 'zod';

config({ jitless: true });

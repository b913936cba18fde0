// The window's place and size, from one run to the next.
import { join } from 'node:path';
import { type BrowserWindow, type Rectangle, screen } from 'electron';
import * as z from 'zod';
import { messageOf } from '../../shared/failure.ts';
import { RecordFolder } from '../storage/record-folder.ts';

const size = z.int().min(200);
const placement = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: size, height: size }),
  maximized: z.boolean(),
});

export class WindowMemory {
  private readonly records: RecordFolder<z.output<typeof placement>>;
  private readonly last: z.output<typeof placement> | undefined;

  constructor(
    dataFolder: string,
    private readonly notify: (message: string) => void,
  ) {
    this.records = new RecordFolder(join(dataFolder, 'placement'), placement, notify);
    this.last = this.records.find('window');
  }

  /** Nothing, if its display has since been unplugged. */
  get bounds(): Rectangle | undefined {
    const bounds = this.last?.bounds;
    const showsTitleBar = ({ x, y, width, height }: Rectangle): boolean =>
      bounds !== undefined &&
      bounds.x + bounds.width > x + 100 &&
      bounds.x < x + width - 100 &&
      bounds.y >= y - 10 &&
      bounds.y < y + height - 50;
    return bounds && screen.getAllDisplays().some(({ workArea }) => showsTitleBar(workArea)) ? bounds : undefined;
  }

  follow(window: BrowserWindow): void {
    if (this.last?.maximized) window.maximize();
    window.on('close', () => {
      try {
        this.records.write('window', { bounds: window.getNormalBounds(), maximized: window.isMaximized() });
      } catch (error) {
        this.notify(messageOf(error));
      }
    });
  }
}

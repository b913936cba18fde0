import { bridge } from '../bridge.ts';
import { CONTRIBUTIONS } from './contributions.ts';

export function allowFileDrop(event: DragEvent): void {
  if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
}

export function openDroppedFile(event: DragEvent): void {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  CONTRIBUTIONS.find(({ dropped }) => dropped?.name.test(file.name))?.dropped?.open(bridge.pathOf(file));
}

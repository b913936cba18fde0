// The entry point of the presenter's own window.
import { createRoot } from 'react-dom/client';
import { copyPlaceholdersWithSelections } from '../ui/copy-placeholders.ts';
import { SpeakerNotes } from './SpeakerNotes.tsx';

copyPlaceholdersWithSelections();
createRoot(document.getElementById('root') as HTMLElement).render(<SpeakerNotes />);

// The entry point of the presenter's own window.
import { createRoot } from 'react-dom/client';
import { SpeakerNotes } from './SpeakerNotes.tsx';

createRoot(document.getElementById('root') as HTMLElement).render(<SpeakerNotes />);

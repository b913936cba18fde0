import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './ui/theme.css';
import './ui/widgets.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App.tsx';
import { followAppState } from './workbench/app-store.ts';
// Last, because it overrides the features' styles.
import './shell/narrow.css';

await followAppState();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);

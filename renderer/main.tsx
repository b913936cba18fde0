import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './ui/theme.css';
import './ui/widgets.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App.tsx';
import { loadTools } from './tools/tools-store.ts';
import { copyPlaceholdersWithSelections } from './ui/copy-placeholders.ts';
import { followAppState, useApp, viewedServer } from './workbench/app-store.ts';
// Last, because it overrides the features' styles.
import './shell/narrow.css';

await followAppState();
// With its tools at hand, the first screen is drawn once rather than three times.
const server = viewedServer(useApp.getState());
if (server?.toolsVersion) await loadTools(server.profile.id);
copyPlaceholdersWithSelections();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);

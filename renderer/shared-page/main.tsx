// First, because the components take their bridge from the window as they load.
import './page-bridge.ts';
import '../ui/theme.css';
import '../ui/widgets.css';
import { createRoot } from 'react-dom/client';
import { copyPlaceholdersWithSelections } from '../ui/copy-placeholders.ts';
import { SharedPage } from './SharedPage.tsx';
// Last, because it overrides the components' styles.
import './shared-page.css';

copyPlaceholdersWithSelections();
createRoot(document.getElementById('root') as HTMLElement).render(<SharedPage />);

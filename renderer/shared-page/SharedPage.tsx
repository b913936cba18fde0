import type { ReactNode } from 'react';
import type { Locator } from '../../shared/traffic.ts';
import { atOnce } from '../../shared/steps.ts';
import { MediaAddress } from '../content/parts.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { Banner } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { useApp } from '../workbench/app-store.ts';
import { CaptureView } from './CaptureView.tsx';
import { Handout } from './Handout.tsx';
import { bodies, contents } from './page-data.ts';
import { Slides } from './Slides.tsx';

function dataAddress({ entry, at }: Locator): string {
  const { mimeType, base64 } = atOnce(bodies.media(entry, at));
  return `data:${mimeType};base64,${base64}`;
}

export function SharedPage(): ReactNode {
  const problem = useApp((app) => app.problem);
  const { steps } = contents;
  const dismiss = (
    <button type="button" onClick={() => useApp.setState({ problem: undefined })}>
      Dismiss
    </button>
  );
  return (
    <MediaAddress value={dataAddress}>
      <main className="column shared-page">
        {problem && (
          <Banner tone="error" actions={dismiss}>
            <SafeText text={problem.message} />
          </Banner>
        )}
        <Guarded>{steps ? <Slides steps={steps} /> : <CaptureView />}</Guarded>
      </main>
      {steps && <Handout steps={steps} />}
    </MediaAddress>
  );
}

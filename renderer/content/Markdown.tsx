import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { showControls } from '../../shared/format.ts';
import { WebLink } from './WebLink.tsx';

const PLUGINS = [remarkGfm];
const COMPONENTS: Components = {
  a: ({ href = '', children }) => <WebLink url={href}>{children}</WebLink>,
  img: ({ src = '', alt }) => (
    <span className="unloaded">
      Image not loaded: <WebLink url={src}>{alt || src}</WebLink>
    </span>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** HTML in the text stays text, and no image is loaded. */
export default memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {showControls(text)}
      </ReactMarkdown>
    </div>
  );
});

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/IconButton.tsx';
import { editInput, metaProblem, type Tool, type ToolInput } from './tools-store.ts';

export function MetaBox({ tool, input }: { tool: Tool; input: ToolInput }): ReactNode {
  if (input.meta === undefined) return null;
  const problem = input.refused ? metaProblem(input) : undefined;
  return (
    <div className="stack tool-meta">
      <div className="row">
        <code className="dim">_meta</code>
        <textarea
          className="mono grow"
          rows={1}
          autoFocus={input.meta === ''}
          aria-label="_meta as JSON"
          aria-invalid={problem !== undefined}
          placeholder='{"example.com/tenant": "acme"}'
          value={input.meta}
          onChange={({ target }) => editInput(tool, { meta: target.value })}
        />
        <IconButton label="Remove _meta" Icon={X} onClick={() => editInput(tool, { meta: undefined })} />
      </div>
      {problem && (
        <p className="error" role="alert">
          The _meta {problem}.
        </p>
      )}
    </div>
  );
}

import { type ComponentType, createElement, type ReactNode, useEffect, useState } from 'react';

/** Like `lazy`, without suspending: React holds back what was suspended for 300 ms, far longer than a chunk takes to load. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let View: ComponentType<Props> | undefined;
  return function OnDemand(props: Props): ReactNode {
    const [state, setState] = useState<{ View?: ComponentType<Props>; failure?: unknown }>({ View });
    useEffect(() => {
      if (state.View) return;
      load().then(
        (loaded) => setState({ View: (View = loaded.default) }),
        (failure: unknown) => setState({ failure }),
      );
    }, [state.View]);
    if (state.failure) throw state.failure;
    return state.View ? createElement(state.View, props) : null;
  };
}

// The keys of presenter mode, from its own window, from inside an App and from the notes.
import { type RefObject, useEffect, useEffectEvent } from 'react';
import { bridge } from '../bridge.ts';

const SCROLLERS = 'h1, .slide-note, .slide-body > section, .slide-body .list';
const DIRECTIONS: Partial<Record<string, 1 | -1>> = { ArrowDown: 1, ArrowUp: -1 };

/** Scrolls the first thing on the slide that has more to show in this direction, and says whether there was one. */
function scrollSlide(slide: HTMLElement, direction: 1 | -1): boolean {
  const scrollers = Array.from(slide.querySelectorAll(SCROLLERS));
  const scroller = (direction === 1 ? scrollers : scrollers.toReversed()).find(
    ({ scrollTop, scrollHeight, clientHeight }) =>
      (direction === 1 ? scrollHeight - clientHeight - scrollTop : scrollTop) > 2,
  );
  if (!scroller) return false;
  // A tree may be taller than the section that shows it.
  const visible = Math.min(scroller.clientHeight, (scroller.closest('section') ?? scroller).clientHeight);
  // A title and a note are a whole number of lines high, so turning them by their height cuts none.
  scroller.scrollBy(0, direction * visible * (scroller.closest('header') ? 1 : 0.8));
  return true;
}

/** `act` says whether the key is one of its own. */
export function usePresenterKeys(slide: RefObject<HTMLElement | null>, act: (key: string) => boolean): void {
  const press = useEffectEvent((key: string, repeat = false): boolean => {
    const direction = DIRECTIONS[key];
    const element = slide.current;
    if (direction && element?.dataset.blank === 'false' && scrollSlide(element, direction)) return true;
    // A key that is held down must not race through the calls.
    return repeat || act(key);
  });
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
      const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
      const isTheirs =
        (within('input, textarea') && !/^(Page|Escape)/.test(key)) ||
        (within('button, a') && (key === ' ' || key === 'Enter')) ||
        (within('.list') && /^(Arrow(Up|Down)|Home)$/.test(key));
      if (ctrlKey || metaKey || altKey || isTheirs || !press(key, repeat)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    window.addEventListener('keydown', onKeyDown, { capture: true });
    const stop = bridge.on('presenterKey', (key) => {
      slide.current?.focus();
      press(key);
    });
    return () => {
      window.removeEventListener('keydown', onKeyDown, { capture: true });
      stop();
    };
  }, [slide]);
}

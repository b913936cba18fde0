// A secret is drawn as `•••• NAME`, which a form would send as data. A selection leaves with `[masked:NAME]` instead.

/** Each holds one text node, and has its placeholder in this attribute. */
const CHIP = '[data-placeholder]';

/** Part of a placeholder would be data too. */
function widenToWholeChips(range: Range): void {
  const first = range.startContainer.parentElement?.closest(CHIP);
  const last = range.endContainer.parentElement?.closest(CHIP);
  if (first && range.startOffset < first.textContent.length) range.setStartBefore(first);
  else if (first) range.setStartAfter(first);
  if (last && range.endOffset > 0) range.setEndAfter(last);
  else if (last) range.setEndBefore(last);
}

/** Nothing where no secret is selected. */
function selectionWithPlaceholders(): string | undefined {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  widenToWholeChips(range);
  const chips = Array.from(document.querySelectorAll<HTMLElement>(CHIP))
    .filter((chip) => range.intersectsNode(chip))
    .map((chip) => ({ node: chip.firstChild as Text, shown: chip.textContent, copied: chip.dataset.placeholder }));
  if (chips.length === 0) return undefined;
  // Only the browser knows where lines break and what cannot be selected, so it reads the text, between two paints.
  for (const { node, copied = '' } of chips) node.data = copied;
  const text = selection.toString();
  for (const { node, shown } of chips) node.data = shown;
  return text;
}

export function copyPlaceholdersWithSelections(): void {
  document.addEventListener('copy', (event) => {
    const text = selectionWithPlaceholders();
    if (text === undefined) return;
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  });
  document.addEventListener('dragstart', ({ target, dataTransfer }) => {
    // A link or an image is dragged as itself.
    const text = target instanceof Text ? selectionWithPlaceholders() : undefined;
    if (text === undefined) return;
    dataTransfer?.clearData();
    dataTransfer?.setData('text/plain', text);
  });
}

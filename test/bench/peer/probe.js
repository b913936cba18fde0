/** Runs in the Inspector's page, and times a step as measure.js does in Porthole's. */
export function installProbe() {
  const holds = ({ selector, text, count }) => {
    if (count !== undefined) return document.querySelectorAll(selector).length === count;
    const element = document.querySelector(selector);
    if (!element || !text) return Boolean(element);
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.substringData(0, 300).includes(text)) return true;
    return false;
  };
  // Reports go through the console so that they get out even when the page never yields again.
  const report = (data) => console.debug(`probe ${JSON.stringify(data)}`);
  window.watch = (goals) => {
    let start;
    let lastFrame = performance.now();
    let lastBeat = 0;
    let longestBlockMs = 0;
    for (const type of ['click', 'input'])
      addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
    const frame = () => {
      const goal = start === undefined ? -1 : goals.findIndex(holds);
      const channel = new MessageChannel();
      channel.port1.onmessage = () => {
        const now = performance.now();
        if (start !== undefined) longestBlockMs = Math.max(longestBlockMs, now - Math.max(lastFrame, start));
        lastFrame = now;
        if (goal >= 0) {
          return report({ goal, ms: now - start, longestBlockMs });
        }
        if (now - lastBeat > 250) {
          lastBeat = now;
          report({ longestBlockMs });
        }
        requestAnimationFrame(frame);
      };
      channel.port2.postMessage(null);
    };
    requestAnimationFrame(frame);
  };
}

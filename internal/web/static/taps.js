/** How many milliseconds, and how many pixels, can lie between the taps of a double tap. */
export const doubleTap = 700;
const reach = 30;

/**
 * Drops the second tap of a double tap when the first has put something else under the finger,
 * as closing the dialog or turning a page does. The dialog's own buttons wait by themselves.
 * @param {HTMLDialogElement} dialog
 */
export function ignoreSecondTaps(dialog) {
  /** @type {{at: number, x: number, y: number, control: Element | null} | undefined} */
  let last;
  dialog.addEventListener("close", () => last && (last.at = performance.now())); // a slow reply closes it long after the tap
  addEventListener("click", (event) => {
    if (event.detail === 0) return; // from the keyboard
    const tap = { at: performance.now(), x: event.clientX, y: event.clientY, control: event.target.closest("button, a") };
    const second = last && tap.at - last.at < doubleTap && Math.hypot(tap.x - last.x, tap.y - last.y) < reach;
    if (second && tap.control !== last.control && !dialog.open) {
      event.stopPropagation();
      event.preventDefault();
    } else {
      last = tap;
    }
  }, true);
}

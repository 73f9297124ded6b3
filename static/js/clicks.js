// A click that decides brings the next item under the pointer. The rest of a double click must not reach it.

export function decideOncePerClick(controls) {
  let decided = false;
  function filter(event) {
    if (event.detail === 1) decided = Boolean(event.target.closest(controls));
    else if (event.detail > 1 && decided) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  window.addEventListener("click", filter, { capture: true });
}

// A slide's type shrinks until the slide, and any fields under it, fit the window.
const SMALLEST = 0.5;
// In a window this narrow, scrolling reads better than small type.
const NARROW = 900;
const fitSlide = () => {
  const slide = one(".hl-slide");
  if (!slide) return;
  const bottom = () =>
    one(".st-key-tour-stage").getBoundingClientRect().bottom + one('[data-testid="stMain"]').scrollTop;
  slide.style.removeProperty("--fit");
  if (NARROW > innerWidth) return;
  for (let fit = 0.96; fit >= SMALLEST && bottom() > innerHeight - 8; fit -= 0.04) {
    slide.style.setProperty("--fit", fit);
  }
};
new MutationObserver(fitSlide).observe(document.body, { childList: true, subtree: true });
on("resize", fitSlide);
document.fonts.addEventListener("loadingdone", fitSlide);
fitSlide();

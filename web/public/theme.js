// Runs before the first paint, so that a saved theme never flashes. See src/app/theme.ts.
document.documentElement.dataset.theme = localStorage.getItem("inquest.theme") ?? "system";

// page.js: the theme follows the system's until the reader chooses. It is set before anything shows.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => document.documentElement.classList.contains("dark");
const themeButton = button({ class: "button theme" }, "", () => setTheme(!isDark()));

function setTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  themeButton.textContent = dark ? "Light" : "Dark";
  themeButton.setAttribute("aria-label", `Use the ${dark ? "light" : "dark"} theme`);
}

setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));

document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("nav").append(themeButton);
  setUpTables();
  setUpCharts();
});

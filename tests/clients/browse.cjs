// browse.cjs CHROMIUM PAGE FILTER FOLDER: uses a morning report as a reader would, saves screenshots in FOLDER,
// and prints what it saw as JSON.
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, file, filter, folder] = process.argv.slice(2);
const VIEWS = { light: [1100, "light"], dark: [1100, "dark"], phone: [375, "light"] };

async function main() {
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  const page = await browser.newPage();
  const seen = { requests: [], errors: [], views: {} };
  page.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => seen.errors.push(dialog.message()) && dialog.dismiss());
  await page.goto(pathToFileURL(file).href);
  seen.header = await page.innerText("header");
  seen.load_ms = await page.evaluate(() => performance.getEntriesByType("navigation")[0].duration);

  await page.click("#unfold");
  for (const [name, [width, colorScheme]] of Object.entries(VIEWS)) {
    await page.setViewportSize({ width, height: 1900 });
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${folder}/${name}.png` });
    seen.views[name] = await page.evaluate(() => ({
      background: getComputedStyle(document.body).backgroundColor,
      scrolls_sideways: document.documentElement.scrollWidth > innerWidth,
    }));
  }
  await page.click("#unfold");

  const before = Date.now();
  await page.fill("#filter", filter);
  seen.count = await page.innerText("#shown");
  seen.filter_ms = Date.now() - before;
  await page.screenshot({ path: `${folder}/filtered.png` });
  seen.tests = await page.$$eval(".test > code", (all) => all.filter((e) => e.checkVisibility()).map((e) => e.textContent));
  seen.text = await page.innerText("main");
  await browser.close();
  console.log(JSON.stringify(seen));
}

main();

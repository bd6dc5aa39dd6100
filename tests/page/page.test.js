// The HTML report in a real Chromium. `run.sh` gives PLANCHECK and CHROMIUM.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = "</script><img src=x onerror=alert(1)><a href=//example.invalid>";
const LITE = fileURLToPath(new URL("../../corpus/compliant/v5-lite/plan", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "plancheck-page-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Writes the report of a project whose plan number 1 has a failing gate and a hostile title.
 * @param {number} count
 * @returns {string} The report's address.
 */
function reportOf(count) {
  const root = join(scratch, String(count));
  for (let number = 0; number < count; number++) {
    const name = `PLAN_copy_${number}`;
    const folder = join(root, ".dwp/plans", name);
    cpSync(LITE, folder, { recursive: true });
    for (const file of ["manifest.json", "state.json", "README.md"]) {
      let text = readFileSync(join(folder, file), "utf8").replaceAll("PLAN_add_export", name);
      if (number === 1) {
        text = text.replace('"passes": true', '"passes": false').replaceAll("make test", HOSTILE);
      }
      writeFileSync(join(folder, file), text);
    }
  }
  return written(root, 1);
}

/**
 * @param {string} root
 * @param {number} status The exit code to expect.
 * @returns {string} The report's address.
 */
function written(root, status) {
  const flags = ["--now=2026-09-13T15:00:00Z", "--git=yes", "--quiet", "--report=html=report.html"];
  assert.equal(spawnSync(process.env.PLANCHECK ?? "plancheck", flags, { cwd: root }).status, status);
  return pathToFileURL(join(root, "report.html")).href;
}

/**
 * Opens a report, and fails if the page logs anything or asks for anything else.
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 * @returns {Promise<void>}
 */
async function withPage(address, options, use) {
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const surprises = [];
  page.on("console", (message) => surprises.push(message.text()));
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(address.replace(/#.*/, "")) || surprises.push(request.url()));
  await page.goto(address);
  await use(page);
  await page.close();
  assert.deepEqual(surprises, []);
}

/**
 * Reloads from inside the page. `page.reload()` asks the browser, which may not yet know the page's last address.
 * @param {import("playwright-core").Page} page
 * @returns {Promise<void>}
 */
async function reload(page) {
  const loaded = page.waitForEvent("load");
  await page.evaluate(() => {
    // Later, so that this call has returned before the page goes.
    setTimeout(() => location.reload());
  });
  await loaded;
}

const few = reportOf(3);

test("the overview leads to a plan, whose text stays text", () =>
  withPage(few, {}, async (page) => {
    assert.equal(await page.locator(".plan:visible").count(), 0);
    await page.locator("tbody a").first().click();
    assert.match(await page.locator("h1:visible").innerText(), /PLAN_copy_1\s+NOT CONFORMANT/);
    assert.equal(await page.locator(".gates code:visible").innerText(), HOSTILE);
    assert.equal(await page.locator("img, a[href*=invalid]").count(), 0);
    await page.locator(".flag:visible").first().click();
    assert.equal(await page.locator(".finding:target mark").first().innerText(), "false");
    assert.ok(await page.locator(".finding:target").isVisible());
  }));

test("it works by keyboard", () =>
  withPage(few, {}, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("gate/failing");
    assert.equal(await page.locator("tbody tr:visible").count(), 1);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.locator(".plan:visible").waitFor();
    await page.keyboard.press("Escape");
    await page.locator("tbody a:focus", { hasText: "PLAN_copy_1" }).waitFor();
  }));

for (const width of [320, 390, 800, 1400]) {
  test(`nothing is cut off or covered at ${width} px`, () =>
    withPage(few, { viewport: { width, height: 740 }, colorScheme: "dark" }, async (page) => {
      const overflowing = () =>
        page.evaluate(() => {
          const boxes = Array.from(document.querySelectorAll("html, td, figure div, figure code, .tasks > li"));
          return boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.outerHTML.slice(0, 80));
        });
      assert.deepEqual(await overflowing(), []);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(16, 19, 23)");
      await page.locator("tbody a").first().click();
      assert.deepEqual(await overflowing(), []);
    }));
}

test("a link leads to the same plan once the report is written again", () =>
  withPage(reportOf(4), {}, async (page) => {
    await page.locator("tbody a").first().click();
    await page.locator(".flag:visible").first().click();
    const folder = join(scratch, "4/.dwp/plans/PLAN_copy_1");
    for (const file of ["state.json", "README.md"]) {
      const text = readFileSync(join(folder, file), "utf8");
      writeFileSync(join(folder, file), text.replace('"passes": false', '"passes": true').replaceAll(HOSTILE, "make test"));
    }
    written(join(scratch, "4"), 0);
    await reload(page);
    await page.locator("h1:visible", { hasText: /PLAN_copy_1\s+CONFORMANT/ }).waitFor();

    rmSync(folder, { recursive: true });
    written(join(scratch, "4"), 0);
    await reload(page);
    assert.equal(await page.locator("#missing").innerText(), "This report has no plan PLAN_copy_1.");
  }));

test("the address keeps the filter, which tells the verdicts apart", () =>
  withPage(few, {}, async (page) => {
    const rows = page.locator("tbody tr:visible");
    await page.locator("#filter").fill("not conformant");
    assert.equal(await rows.count(), 1);
    await page.locator("#filter").fill("conformant");
    await reload(page);
    assert.equal(await page.locator("#filter").inputValue(), "conformant");
    assert.equal(await rows.count(), 2);
    await page.goto("about:blank");
    await page.goBack();
    assert.equal(await rows.count(), 2);
  }));

test("Escape leaves the filter, and a slash leads back to it from a plan", () =>
  withPage(few, {}, async (page) => {
    for (const key of ["/", "Escape", "j", "Enter"]) {
      await page.keyboard.press(key);
    }
    await page.locator(".plan:visible").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("copy_2");
    await page.locator("#filter:focus").waitFor();
    assert.equal(await page.locator("#filter").inputValue(), "copy_2");
  }));

test("a plan opens without the script", () =>
  withPage(few, { javaScriptEnabled: false }, async (page) => {
    await page.locator("tbody a").last().click();
    assert.match(await page.locator("h1:visible").innerText(), /PLAN_copy_2/);
  }));

test("a thousand plans can be filtered and opened", () =>
  withPage(reportOf(1000), {}, async (page) => {
    await page.locator(".tile.conformant").click();
    assert.equal(await page.locator("#shown").innerText(), "999 of 1000 plans");
    await page.locator("#filter").fill("copy_999");
    await page.locator("tbody a:visible").click();
    assert.match(await page.locator("h1:visible").innerText(), /PLAN_copy_999/);
  }));

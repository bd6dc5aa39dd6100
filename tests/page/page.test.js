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
  const flags = ["--now=2026-09-13T15:00:00Z", "--git=yes", "--quiet", "--report=html=report.html"];
  assert.equal(spawnSync(process.env.PLANCHECK ?? "plancheck", flags, { cwd: root }).status, 1);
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
  page.on("request", (request) => request.url() === address || surprises.push(request.url()));
  await page.goto(address);
  await use(page);
  await page.close();
  assert.deepEqual(surprises, []);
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

test("it fits a phone, in the dark", () =>
  withPage(few, { viewport: { width: 360, height: 740 }, colorScheme: "dark" }, async (page) => {
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(await width(), 360);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(16, 19, 23)");
    await page.locator("tbody a").first().click();
    assert.equal(await width(), 360);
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

// What must hold whoever answers: text stays text, nothing is fetched, and the answers are the same.
import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { describeViewer, record, selectedName, settle, write } from "./harness.mjs";

const MARKUP = `</script><!--<img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp;`;
write("markup.c", `${MARKUP} /* line */\n`);
const markup = write(
  "<b>&amp;.out",
  `cmd: ${MARKUP}\ndesc: Note: ${MARKUP}\nevent: Ir : ${MARKUP}\nevents: Ir
ob=/${MARKUP}\nfl=markup.c\nfn=${MARKUP}\n1 70\ncfn=inner ${MARKUP}\ncalls=1 1\n1 30
fn=inner ${MARKUP}\n1 30\n`,
);
utimesSync(markup, 1e9, 1e9);

describeViewer("a profile full of markup", markup, (it) => {
  it("shows it as text in every view, and says that the source is newer", "", async (page) => {
    assert.equal(await selectedName(page), MARKUP);
    const source = await page.getByRole("tabpanel", { name: "Source" }).textContent();
    assert.ok(source.includes(`${MARKUP} /* line */`), source);
    assert.match(source, /newer than the profile/);
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await settle(page);
      assert.equal(await page.locator("img, #app script").count(), 0);
    }
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.ok((await page.title()).includes("<b>&amp;.out"));
  });

  it("has a policy that forbids other scripts", "", async (page) => {
    const policy = await page.locator("[http-equiv]").getAttribute("content");
    assert.match(policy, /^default-src 'none'; script-src 'sha256-[^']+' 'wasm-unsafe-eval';/);
    assert.doesNotMatch(policy, /http|\*/);
  });
});

// Runs in the page before its script, and defines `ask`, which goes straight to the host.
function tapHost() {
  window.ask = async (route, parameters) =>
    (await fetch(`api/${route}?${new URLSearchParams(parameters)}`)).json();
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message) {
    postMessage.call(this, message);
    if (Array.isArray(message)) this.askers?.push("page");
    if (!message.analysis) return;
    this.askers = [];
    this.addEventListener("message", (event) => {
      const asker = this.askers.shift();
      if (asker === "page") return;
      event.stopImmediatePropagation();
      asker(JSON.parse(event.data));
    });
    window.ask = (route, parameters) => {
      postMessage.call(this, [route, ...Object.entries(parameters).flat()]);
      return new Promise((resolve) => this.askers.push(resolve));
    };
  };
}

async function askAboutHotFunctions() {
  const { ask } = window;
  const list = await ask("rows", { count: "60" });
  const answers = [list];
  for (const { key } of list.rows)
    for (const route of ["code", "source", "callers", "all_callees"])
      answers.push(await ask(route, { select: key, count: "1000" }));
  return answers.map((answer) => JSON.stringify(answer));
}

let firstHostsAnswers;
describeViewer("a recording", record("examples/sorted_list_slow.c"), (it) => {
  it("gets the same answers from each host", "", async (page) => {
    await page.addInitScript(tapHost);
    await page.reload();
    await settle(page);
    const answers = await page.evaluate(askAboutHotFunctions);
    for (const text of [/\(%rip\)/, /call +0x/, /jne +0x/]) assert.match(answers.join(), text);
    firstHostsAnswers ??= answers;
    assert.equal(answers.length, firstHostsAnswers.length);
    for (const [index, answer] of answers.entries()) assert.equal(answer, firstHostsAnswers[index]);
  });
});

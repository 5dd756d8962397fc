// Python, off the page's thread. exercise.js sends the sizes of the files, and then one request for each Check.
import { loadPyodide } from "./pyodide.mjs";

// Pyodide would fetch its files itself, but tell nothing of its progress.
async function fetchAll(sizes) {
  let fetched = 0;
  const count = (chunk, onward) => {
    postMessage({ fetched: (fetched += chunk.length) });
    onward.enqueue(chunk);
  };
  const fetchOne = async (name) => {
    const response = await fetch(name);
    if (!response.ok) throw new Error(`${name} could not be fetched.`);
    return [name, await new Response(response.body.pipeThrough(new TransformStream({ transform: count }))).blob()];
  };
  return Object.fromEntries(await Promise.all(Object.keys(sizes).map(fetchOne)));
}

async function start(sizes) {
  const files = await fetchAll(sizes);
  postMessage({ isStarting: true });
  const unpacked = (name) => files[`${name}.gzipped`].stream().pipeThrough(new DecompressionStream("gzip"));
  const ready = {
    "pyodide.asm.wasm": new Response(unpacked("pyodide.asm.wasm"), { headers: { "Content-Type": "application/wasm" } }),
    "pyodide-lock.json": new Response(unpacked("pyodide-lock.json")),
    "python_stdlib.zip": new Response(files["python_stdlib.zip"]),
  };
  const realFetch = fetch;
  self.fetch = async (address, options) => ready[String(address).split("/").pop()] ?? realFetch(address, options);

  const pyodide = await loadPyodide();
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "checker.zip"]) pyodide.unpackArchive(await files[name].arrayBuffer(), "zip", { extractDir });
  const check = pyodide.runPython(`
import numpy.random, qlib.exercises
from qlib.practice.checker.in_page import check_in_page
check_in_page`);
  postMessage({ isReady: true });
  return check;
}

let started;
onmessage = async ({ data: { sizes, request } }) => {
  try {
    const check = await (started ??= start(sizes));
    if (request) postMessage({ verdict: JSON.parse(check(JSON.stringify(request))) });
  } catch (error) {
    postMessage({ failure: error instanceof TypeError ? "Its files could not be fetched." : error.message.trim().split("\n").pop() });
  }
};

// This module tells a reader how to see the player's own words, which a page that is made to be shared leaves out.

import { html } from "./dom.js";

const WINDOWS_DRIVE = /^\/[A-Za-z]:\//;

/** Return a path as one word of a shell's command. */
function shellWord(path, { isWindows }) {
  if (/^[\w./:-]+$/.test(path)) return path;
  return isWindows ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
}

/** Return the full path of `folder`, which is relative to the page, as a shell's word. Return null if it has none. */
function fullPath(folder) {
  const { protocol, host, pathname } = new URL(`${folder}/`, location.href);
  if (protocol !== "file:") return null;
  let path;
  try {
    path = decodeURIComponent(pathname).replace(/(.)\/$/, "$1");
  } catch {
    return null; // the name of some folder is not UTF-8
  }
  if (host) return shellWord(`//${host}${path}`, { isWindows: true });
  const isWindows = WINDOWS_DRIVE.test(path);
  return shellWord(isWindows ? path.slice(1) : path, { isWindows });
}

/**
 * Return a paragraph with the command that shows the player's own words.
 * `folder` is the folder of their transcript, relative to the page, or null if the page is a copy from elsewhere.
 * The path comes from the page's address, so that a folder's pages store no path of their author's.
 * A comparison's copy of a page has `copiedFrom` instead, which is that folder as the comparison was given it.
 */
export function ownWordsNote(folder, copiedFrom) {
  let path = folder && fullPath(folder);
  let where = "";
  if (copiedFrom) {
    path = shellWord(copiedFrom, { isWindows: WINDOWS_DRIVE.test(`/${copiedFrom}`) });
    where = " where the comparison was made";
  } else if (!folder) where = " in the folder that has their transcript.jsonl";
  else if (!path) where = " in this page's folder";
  return html(
    "p",
    { class: "own-words" },
    `This page leaves out the player's own words. To read them, run this${where}: `,
    html("code", {}, `sokoban view ${path ?? folder ?? "."}`),
  );
}

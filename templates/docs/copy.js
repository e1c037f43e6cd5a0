async function copy(button, code) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // A page that is served over plain HTTP has no clipboard API.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function addButtons(listings) {
  for (const listing of listings) {
    if (listing.querySelector("button")) continue;
    const button = document.createElement("button");
    button.textContent = "Copy";
    button.ariaLive = "polite";
    button.onclick = () => copy(button, listing.querySelector("code"));
    listing.prepend(button);
  }
}

// A large catalog has thousands of folded listings, so each gets its button when it is opened.
addButtons(document.querySelectorAll(":not(details:not([open])) > pre"));
addEventListener("toggle", (event) => addButtons(event.target.querySelectorAll("pre")), true);

// The source of rows and keeper of decisions under `geld review`: the server.

class Served {
  /** What the page must keep saying, as long as it holds. */
  trouble = "";

  async call(name, values = {}) {
    const body = JSON.stringify({ run: facts.run, ...values });
    const answer = await fetch(`calls/${name}`, { method: "POST", body }).catch(() => null);
    const gone = !answer || [403, 409].includes(answer.status);
    const stopped =
      "The server has stopped, so nothing more is saved. All that is shown as decided " +
      "is safe. Run `geld review` again, and go on in the page that it opens.";
    this.trouble = !gone ? "" : answer?.status === 409 ? await answer.text() : stopped;
    if (!answer?.ok) throw new Error(this.trouble || (await answer.text()));
    return answer.json();
  }

  async image(row, size) {
    return `images/${row}/${size}`;
  }

  async details() {
    return (await fetch("details")).text();
  }

  async load(reviewer, file) {
    const reader = new FileReader();
    await new Promise((onload, onerror) => {
      Object.assign(reader, { onload, onerror }).readAsDataURL(file);
    });
    const content = reader.result.split(",")[1] ?? "";
    return this.call("load", { reviewer, name: file.name, content });
  }
}

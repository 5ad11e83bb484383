// The page of `roofshare serve`. It sends the scenario's text and the knobs' settings, and draws what comes back.

// The little of Markdown that lessons use.
function addLessonText(parent, markdown) {
  const addLine = (element, line) => line.split(/(`[^`]*`|\*\*[^*]*\*\*)/).forEach((part, place) => place % 2 ?
    add(element, part[0] === '`' ? 'code' : 'b', {textContent: part.replace(/^(`|\*\*)|(`|\*\*)$/g, '')}) : element.append(part));
  for (const block of markdown.trim().match(/```[^]*?```|(?:.+\n?)+/g)) {
    if (block.startsWith('```')) {
      add(parent, 'pre', {textContent: block.replace(/^```.*\n|\n```$/g, '')});
    } else if (block.startsWith('#')) {
      add(parent, 'h2', {textContent: block.replace(/^#+ /, '')});
    } else if (block.startsWith('|')) {
      const table = add(parent, 'table');
      block.trim().split('\n').forEach((line, place) => {
        const row = place === 1 ? null : add(table, 'tr');
        for (const cell of row ? line.split('|').slice(1, -1) : []) addLine(add(row, place ? 'td' : 'th'), cell.trim());
      });
    } else {
      addLine(add(parent, 'p'), block);
    }
  }
}

class Playground {
  constructor(data) {
    Object.assign(this, {settings: new Map(), data});
    document.body.className = 'playground';
    const aside = add(document.body, 'aside');
    this.main = add(document.body, 'main');
    add(aside, 'h1', {textContent: data.title});
    if (data.question) addLessonText(aside, data.question);
    this.editor = add(aside, 'textarea', {value: data.text, spellcheck: false, ariaLabel: 'Scenario', oninput: () => this.update(),
                                          rows: Math.min(24, data.text.split('\n').length + 1)});
    this.error = add(aside, 'p', {className: 'error'});
    const row = add(aside, 'label', {className: 'knob', textContent: 'policy'});
    this.policy = add(row, 'select', {name: 'policy', onchange: () => this.set('policy', this.policy.value)});
    for (const name of ['', ...data.policies]) add(this.policy, 'option', {value: name, textContent: name || 'as written'});
    this.knobs = add(aside, 'div');
    const buttons = add(aside, 'div', {className: 'controls'});
    add(buttons, 'button', {textContent: 'Reset the knobs', onclick: () => this.reset()});
    add(buttons, 'button', {textContent: 'Save the scenario', title: 'With the knobs as they are',
                            onclick: () => download('scenario.yaml', this.saved ?? this.editor.value, 'text/yaml')});
    if (data.answer) addLessonText(add(add(aside, 'details'), 'summary', {textContent: 'The worked answer'}).parentElement, data.answer);

    // A lesson's charts would give its answer away.
    if (data.question) {
      const reveal = add(this.main, 'button', {textContent: 'I have made my prediction: run it', id: 'reveal', onclick: () => this.update()});
      this.reveal = () => reveal.remove();
    }
    this.results = add(this.main, 'div', {hidden: true});
    this.lead = add(this.results, 'p', {className: 'lead'});
    this.notes = add(this.results, 'p', {className: 'note'});
    this.sheet = add(this.results, 'div', {className: 'sheet'});
    this.table = add(this.results, 'pre');
  }

  set(key, value) {
    if (value) this.settings.set(key, value);
    else this.settings.delete(key);
    this.update();
  }

  reset() {
    this.settings.clear();
    this.policy.value = this.shownKnobs = '';
    this.update();
  }

  showKnobs(knobs) {
    const text = JSON.stringify(knobs);
    if (text === this.shownKnobs) return;
    this.shownKnobs = text;
    this.knobs.replaceChildren();
    for (const {key, values, start, written} of knobs) {
      const row = add(this.knobs, 'label', {className: 'knob', textContent: key});
      const place = values.indexOf(this.settings.get(key));
      const slider = add(row, 'input', {type: 'range', name: key, max: values.length - 1, value: place < 0 ? start ?? 0 : place});
      const output = add(row, 'output', {textContent: this.settings.get(key) ?? values[start] ?? written ?? 'as written'});
      slider.oninput = slider.onclick = () => {
        if (this.settings.get(key) !== values[slider.value]) this.set(key, output.textContent = values[slider.value]);
      };
    }
  }

  // One request is out at a time, and the next takes in all the changes made meanwhile.
  update(hidden = false) {
    this.outdated = true;
    return window.drawn = this.busy ??= (async () => {
      while (this.outdated) {
        this.outdated = false;
        await this.run(hidden);
        hidden = false;
      }
      this.busy = null;
    })();
  }

  async run(hidden) {
    const body = JSON.stringify({text: this.editor.value, settings: [...this.settings]});
    const answer = await fetch('run', {method: 'POST', body, headers: {'Content-Type': 'application/json'}})
      .then(response => response.json()).catch(() => ({error: "There is no answer: the scenario is over 1 MB, or 'roofshare serve' has stopped."}));
    this.error.textContent = answer.error ?? '';
    this.saved = answer.saved;
    if (answer.knobs) {
      for (const key of this.settings.keys()) if (key !== 'policy' && !answer.knobs.some(it => it.key === key)) this.settings.delete(key);
      this.showKnobs(answer.knobs);
    }
    this.results.classList.toggle('stale', !answer.run);
    if (hidden || !answer.run) return;
    this.reveal?.();
    this.results.hidden = false;
    this.lead.textContent = leadOf(answer.run.result);
    this.notes.textContent = [...answer.notes, ...answer.run.result.notes].join(' ');
    showTable(this.table, answer.run.summary);
    await drawRun(this.sheet, this.last = answer.run);
  }
}

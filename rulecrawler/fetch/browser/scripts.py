"""The JavaScript that is run in a rendered page."""

from rulecrawler.extract.navigation.step_values import UNSEEN

# Takes the most characters that the document may have. Its `html` is null if it has more.
SNAPSHOT = f"""(most) => {{
    for (const element of document.querySelectorAll("noscript"))
        if (element.firstChild) element.textContent = "";
    for (const field of document.querySelectorAll("input[type=password]"))
        field.toggleAttribute("{UNSEEN}", !field.checkVisibility({{visibilityProperty: true}}));
    const doctype = document.doctype ? `<!DOCTYPE ${{document.doctype.name}}>` : "";
    const html = doctype + (document.documentElement?.outerHTML ?? "");
    return {{
        html: most && html.length > most ? null : html,
        encoding: document.characterSet,
        isHtml: document.contentType.includes("html"),
        isLoaded: document.readyState != "loading",
        mayChange: !!document.querySelector("script, [onload], meta[http-equiv=refresh i]"),
    }};
}}"""

# Finds an element by its `extract.gestures.Whereabouts`.
_FIND = r"""const find = ([tag, text, number]) => [...document.getElementsByTagName(tag)].filter(
        element => element.textContent.replace(/[\s\x00-\x1f\x7f-\x9f\ufeff]/g, "") == text)[number];"""

IS_SHOWN = f"""(whereabouts) => {{
    {_FIND}
    return !!find(whereabouts)?.checkVisibility({{visibilityProperty: true}});
}}"""

# Takes a `Gesture`, and tells whether its elements were still there.
CLICK = f"""([whereabouts, fields]) => {{
    {_FIND}
    const control = find(whereabouts), settings = fields.map(([where, values]) => [find(where), values]);
    if (!control || settings.some(([field]) => !field)) return false;
    for (const [field, values] of settings) {{
        if (field.type == "checkbox" || field.type == "radio") {{
            if (field.checked != values.length > 0) field.click();
            continue;
        }}
        if (field.options) for (const option of field.options) option.selected = values.includes(option.value);
        // Frameworks shadow `value` on the element, and notice only the native setter.
        else Reflect.set(Object.getPrototypeOf(field), "value", values[0], field);
        for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {{bubbles: true}}));
    }}
    for (const element of [control, control.form, document.querySelector("base")]) element?.removeAttribute("target");
    window.open = url => {{ if (url) location.assign(url); return window; }};  // there is only this tab
    // A moment later, so that the answer is on its way before the page is left, and a framework has seen the values.
    setTimeout(() => {{
        if (control.tagName == "FORM") return HTMLFormElement.prototype.requestSubmit.call(control);
        for (const kind of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
            control.dispatchEvent(new MouseEvent(kind, {{bubbles: true, cancelable: true, view: window}}));
    }});
    return true;
}}"""

import { html, LitElement, render } from "lit";

class Field extends LitElement {
  static properties = { value: {} };

  render() {
    return html`<label><slot></slot> <input .value=${this.value} @input=${(event) => (this.value = event.target.value)}></label>`;
  }
}

class Signup extends LitElement {
  submit(event) {
    event.preventDefault();
    const { plan, terms } = event.target.elements;
    record(this.renderRoot.querySelector("x-field").value, plan.value, terms.checked, this.querySelector("input").value);
  }

  render() {
    return html`<form @submit=${this.submit}>
      <h1><slot name="title"></slot></h1>
      <x-field value="Old">Name</x-field>
      <label>Plan <select name="plan"><option>Free</option><option>Team</option></select></label>
      <label><input type="checkbox" name="terms"> Terms</label>
      <slot></slot>
      <button><slot name="action">Send</slot></button>
    </form>`;
  }
}

customElements.define("x-field", Field);
customElements.define("x-signup", Signup);
render(
  html`<x-signup>
  <span slot="action">Join</span><label>Coupon <input></label><span slot="title">Welcome</span><span slot="none">Unslotted</span>
</x-signup>`,
  document.getElementById("app"),
);

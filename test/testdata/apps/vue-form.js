import { createApp, reactive } from "vue";

window.state = reactive({ name: "Old", notes: "Old", size: "s", gift: false, ship: "post", day: "", volume: "1", count: "7" });

createApp({
  setup: () => ({ state: window.state }),
  template: `<form>
    <label>Name <input v-model="state.name"></label>
    <label>Notes <textarea v-model="state.notes"></textarea></label>
    <label>Size <select v-model="state.size"><option value="s">Small</option><option value="l">Large</option></select></label>
    <label><input type="checkbox" v-model="state.gift"> Gift</label>
    <label><input type="radio" value="post" v-model="state.ship"> Post</label>
    <label><input type="radio" value="courier" v-model="state.ship"> Courier</label>
    <label>Day <input type="date" v-model="state.day"></label>
    <label>Volume <input type="range" v-model="state.volume"></label>
    <label>Count <input type="number" v-model="state.count"></label>
    <label>Fixed <input value="Constant" @input="$event.target.value = 'Constant'"></label>
  </form>`,
}).mount("#app");

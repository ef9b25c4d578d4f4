import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp, reactive } from "vue";

window.state = reactive({
  name: "Old",
  size: "Small",
  toppings: ["Ham"],
  city: "",
  gift: false,
  alerts: true,
  ship: "post",
  day: "",
  volume: 10,
  open: false,
  saved: 0,
});

const options = (labels) => labels.map((label) => `<el-option value="${label}" label="${label}" />`).join("");
const towns = Array.from({ length: 40 }, (_, i) => `Town ${i}`);

createApp({
  setup: () => ({ state: window.state }),
  template: `<el-form label-width="100px" style="width: 500px">
    <el-form-item label="Name"><el-input v-model="state.name" /></el-form-item>
    <el-form-item label="Size"><el-select v-model="state.size">${options(["Small", "Large", "Extra Large"])}</el-select></el-form-item>
    <el-form-item label="Toppings"><el-select multiple v-model="state.toppings">${options(["Ham", "Olives", "Onions"])}</el-select></el-form-item>
    <el-form-item label="City"><el-select filterable v-model="state.city">${options(["Graz", "Linz", ...towns, "Vienna", "Vienna West"])}</el-select></el-form-item>
    <el-checkbox v-model="state.gift">Gift</el-checkbox>
    <el-form-item label="Alerts"><el-switch v-model="state.alerts" /></el-form-item>
    <el-radio-group v-model="state.ship"><el-radio value="post">Post</el-radio><el-radio value="courier">Courier</el-radio></el-radio-group>
    <el-form-item label="Day"><el-date-picker v-model="state.day" value-format="YYYY-MM-DD" /></el-form-item>
    <el-form-item label="Volume"><el-slider v-model="state.volume" :step="5" /></el-form-item>
    <el-button @click="state.open = true">Delete</el-button>
    <el-button @click="state.saved++">Save</el-button>
    <el-dialog v-model="state.open" title="Really delete?"><el-button @click="state.open = false">Keep</el-button></el-dialog>
  </el-form>`,
})
  .use(ElementPlus)
  .mount("#app");

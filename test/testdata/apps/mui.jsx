import {
  Autocomplete,
  Button,
  Checkbox,
  Dialog,
  DialogActions,
  DialogTitle,
  FormControlLabel,
  MenuItem,
  Slider,
  Stack,
  Switch,
  TextField,
} from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const items = (labels) =>
  labels.map((label) => (
    <MenuItem key={label} value={label}>
      {label}
    </MenuItem>
  ));
const cities = ["Graz", "Linz", "Vienna", "Vienna West"];

function Form() {
  const [state, setState] = useState({
    name: "Old",
    size: "Small",
    toppings: ["Ham"],
    city: null,
    tag: "",
    gift: false,
    alerts: true,
    volume: 10,
    open: false,
    saved: 0,
  });
  window.state = state;
  const set = (key, value) => setState((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({ value: state[key], onChange: (event) => set(key, event.target.value) });
  const toggle = (key) => ({ checked: state[key], onChange: (event) => set(key, event.target.checked) });
  return (
    <Stack spacing={1} sx={{ width: 400 }}>
      <TextField label="Name" {...bind("name")} />
      <TextField select label="Size" {...bind("size")}>
        {items(["Small", "Large", "Extra Large"])}
      </TextField>
      <TextField select label="Toppings" slotProps={{ select: { multiple: true } }} {...bind("toppings")}>
        {items(["Ham", "Olives", "Onions"])}
      </TextField>
      <Autocomplete
        options={cities}
        value={state.city}
        onChange={(_, city) => set("city", city)}
        renderInput={(props) => <TextField {...props} label="City" />}
      />
      <Autocomplete
        freeSolo
        options={["urgent"]}
        onChange={(_, tag) => set("tag", tag)}
        renderInput={(props) => <TextField {...props} label="Tag" />}
      />
      <FormControlLabel label="Gift" control={<Checkbox {...toggle("gift")} />} />
      <FormControlLabel label="Alerts" control={<Switch {...toggle("alerts")} />} />
      <Slider aria-label="Volume" step={5} {...bind("volume")} />
      <Button onClick={() => set("open", true)}>Delete</Button>
      <Button onClick={() => set("saved", state.saved + 1)}>Save</Button>
      <Dialog open={state.open} onClose={() => set("open", false)}>
        <DialogTitle>Really delete?</DialogTitle>
        <DialogActions>
          <Button onClick={() => set("open", false)}>Keep</Button>
        </DialogActions>
      </Dialog>
    </Stack>
  );
}

createRoot(document.getElementById("app")).render(<Form />);

import { useState } from "react";
import { spelledOut } from "../../kit/format";
import { Picker } from "../../kit/Menu";
import { type Agent, can } from "../../model/agents";
import { type Options, SANDBOXED } from "../../model/offer";
import { CatalogNote } from "./CatalogNote";
import { loadCatalog, type Place, useCatalog } from "./catalog";
import {
  changeOfModel,
  DEFAULT_MODEL,
  effortChoice,
  effortsOf,
  modelChoices,
  USUAL_EFFORT,
} from "./choices";

interface PickerProps {
  place: Place & { agent: Agent };
  options: Options;
  onChange: (changed: Options) => void;
}

function ModePicker({ place, options: { mode = "default" }, onChange }: PickerProps) {
  const { agent } = place;
  const { catalog } = useCatalog(place);
  const all = agent.kind === "chat" && catalog?.modes.length ? catalog.modes : agent.modes;
  const modes = all.filter(({ id }) => id !== SANDBOXED || !place.isMain);
  if (modes.length < 2 && !agent.tellsModes) return null;
  return (
    <Picker
      quiet
      label="Permission mode"
      value={mode}
      shown={modes.some(({ id }) => id === mode) ? undefined : `${spelledOut(mode)} mode`}
      choices={modes.map(({ id, label, description }) => ({ value: id, label, description }))}
      note={agent.tellsModes && <CatalogNote place={place} what="modes" />}
      onOpen={() => agent.tellsModes && loadCatalog(place)}
      onChange={(next) => onChange({ mode: next })}
    />
  );
}

function ModelPicker({ place, options, onChange }: PickerProps) {
  const answer = useCatalog(place);
  const model = options.model ?? DEFAULT_MODEL;
  const choose = (next: string) => {
    if (next !== model) onChange(changeOfModel(place.agent, answer.catalog, options, next));
  };
  return (
    <Picker
      quiet
      label="Model"
      value={model}
      choices={modelChoices(place.agent, answer, model, !place.sessionId)}
      note={<CatalogNote place={place} what="models" />}
      onOpen={() => loadCatalog(place)}
      onChange={choose}
    />
  );
}

function EffortPicker({ place, options: { model, effort }, onChange }: PickerProps) {
  const efforts = effortsOf(place.agent, useCatalog(place).catalog, model ?? DEFAULT_MODEL);
  // It must not vanish from under whoever has opened it to find out.
  const [askedFor, setAskedFor] = useState<string>();
  const isLacking = efforts?.length === 0;
  if (isLacking && !effort && askedFor !== (model ?? DEFAULT_MODEL)) return null;
  const load = () => {
    if (efforts) return;
    setAskedFor(model ?? DEFAULT_MODEL);
    loadCatalog(place);
  };
  const value = effort ?? USUAL_EFFORT;
  const lack = <p className="menu-note muted small">This model has no choice of effort.</p>;
  return (
    <Picker
      quiet
      label="Effort"
      value={value}
      choices={[...new Set([USUAL_EFFORT, ...(efforts ?? []), value])].map(effortChoice)}
      note={isLacking ? lack : !efforts && <CatalogNote place={place} what="efforts" />}
      onOpen={load}
      onChange={(next) => onChange({ effort: next === USUAL_EFFORT ? null : next })}
    />
  );
}

/** The mode, model and effort, as far as the agent has a choice of them. */
export function OptionPickers(props: PickerProps) {
  const { agent } = props.place;
  return (
    <>
      <ModePicker {...props} />
      {can(agent, "models") && <ModelPicker {...props} />}
      {can(agent, "efforts") && <EffortPicker {...props} />}
    </>
  );
}

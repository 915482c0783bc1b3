import { Menu } from "../../kit/Menu";
import { ActionItems } from "../../model/action";
import { showShortcuts } from "../palette/actions";
import { checkSetup } from "../setup/actions";
import { helpActions } from "./actions";

export function HelpMenu() {
  return (
    <Menu trigger={<button type="button">Help</button>}>
      <ActionItems actions={[...helpActions, showShortcuts, checkSetup]} />
    </Menu>
  );
}

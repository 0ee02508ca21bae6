// Every function, or those of one object, file or class.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { amend, go, lineOf, select, useAddress, useChoice } from "../address";
import type { Row } from "../api";
import { useProfile } from "../context";
import { locationColumn, nameColumn, useCostColumns, useCountColumns } from "../parts/columns";
import { type Option, Select } from "../parts/controls";
import { Empty } from "../parts/Empty";
import { RowTable } from "../parts/RowTable";
import { Split } from "../parts/Split";
import { prepare } from "../query";
import { baseName } from "../text";
import "./flat.css";

const UNITS = ["function", "inline", "line"] as const;
const GROUPINGS = ["none", "object", "file", "class"] as const;
type Unit = (typeof UNITS)[number];
type Grouping = (typeof GROUPINGS)[number];

const UNIT_OPTIONS: Option<Unit>[] = [
  { value: "function", label: "Functions", hint: "Symbols, with the code inlined into them" },
  {
    value: "inline",
    label: "With inlined",
    hint: "Functions as the source has them, wherever their code ended up",
  },
  { value: "line", label: "Lines", hint: "Source lines" },
];

const GROUP_LABELS = { object: "Object", file: "File", class: "Class" };

function Groups({ grouping }: { grouping: Exclude<Grouping, "none"> }): JSX.Element {
  const within = useAddress().get("within");
  const name = nameColumn(
    GROUP_LABELS[grouping],
    "Click one to list only what is in it, and again to list all",
  );
  const columns = [
    ...useCostColumns(
      "inclusive",
      "Incl.",
      "Inclusive cost: the group's code and all that it calls, counted once.",
    ),
    ...useCostColumns("self", "Self", "Self cost: the group's own code."),
    {
      ...name,
      cell: (row: Row) =>
        name.cell(
          grouping === "class" ? row : { ...row, name: baseName(row.name), full_name: undefined },
        ),
    },
  ];
  return (
    <RowTable
      name="groups"
      route="rows"
      parameters={{ by: grouping, relative: "" }}
      columns={columns}
      usualSort="self"
      contents={grouping}
      isChosen={(row) => row.name === within}
      onPick={(row, isByKey) =>
        isByKey ? amend({ within: row.name }) : go({ within: row.name === within ? "" : row.name })
      }
      onOpen={(row) => go({ within: row.name })}
      empty={<NoCost />}
    />
  );
}

function NoCost(): JSX.Element {
  if (useProfile().range) return <Empty why="The chosen range holds no cost." />;
  return (
    <Empty why="The profile holds no cost." command="quern count -- PROGRAM">
      Nothing was counted while it was recorded. To record another:
    </Empty>
  );
}

function NothingListed({ unit }: { unit: Unit }): JSX.Element {
  const address = useAddress();
  const search = address.get("search");
  const mayBeInlined = useProfile().has_inlines && unit === "function";
  if (!search && !address.has("within")) return <NoCost />;
  return (
    <Empty
      why={search ? `Nothing here matches “${search}”.` : "No function is defined in this group."}
    >
      {mayBeInlined ? (
        <button type="button" onClick={() => go({ by: "inline" })}>
          List inlined functions too
        </button>
      ) : (
        "A search looks in names, files and libraries; * stands for any text."
      )}
    </Empty>
  );
}

function Functions({ unit, grouping }: { unit: Unit; grouping: Grouping }): JSX.Element {
  const address = useAddress();
  const search = address.get("search") ?? "";
  const within = grouping === "none" ? "" : (address.get("within") ?? "");
  const calls = useCountColumns(
    unit === "line" ? "How many calls the line made." : "How often it was called.",
  );
  const columns = [
    ...useCostColumns(
      "inclusive",
      "Incl.",
      "Inclusive cost: its own and that of all it calls, with recursion counted once.",
    ),
    ...useCostColumns("self", "Self", "Self cost: its own code, without what it calls."),
    ...(unit === "inline" ? [] : calls),
    nameColumn("Function", "The function. Its colour stands for its program or library."),
    locationColumn(
      unit === "line"
        ? "The file and line."
        : "Where it is defined, or else its program or library.",
    ),
  ];
  const isAtLine = (row: Row): boolean =>
    Object.entries(lineOf(row)).every(([name, value]) => address.get(name) === value);
  const pick = (row: Row, isByKey = false): void =>
    select(row.key ?? "", unit === "line" ? lineOf(row) : {}, isByKey ? amend : go);
  return (
    <RowTable
      name="functions"
      route="rows"
      parameters={{ by: unit, search, relative: "", [grouping]: within }}
      columns={columns}
      usualSort="self"
      contents={JSON.stringify([unit, search, within])}
      isChosen={(row) => !!row.selected && (unit !== "line" || isAtLine(row))}
      onPick={pick}
      onOpen={pick}
      empty={<NothingListed unit={unit} />}
    />
  );
}

function Search(): JSX.Element {
  function onKeyDown(event: JSX.TargetedKeyboardEvent<HTMLInputElement>): void {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    const list = document.querySelector<HTMLElement>("[aria-label=functions]");
    list?.focus();
    list?.dispatchEvent(new KeyboardEvent("keydown", { key: "Home" }));
  }
  return (
    <input
      id="search"
      class="grow"
      type="search"
      size={8}
      placeholder="Search  /"
      aria-label="Search"
      autocomplete="off"
      spellcheck={false}
      value={useAddress().get("search") ?? ""}
      onInput={(event) => amend({ search: event.currentTarget.value })}
      onKeyDown={onKeyDown}
    />
  );
}

// Each of these takes one pass over the whole profile, and is then kept.
async function prepareLists(address: URLSearchParams): Promise<void> {
  for (const by of [...GROUPINGS.slice(1), ...UNITS.slice(1)])
    await prepare("rows", address, { by, count: "0" });
  await prepare("tree", address, { count: "1" });
}

export function FlatProfile(): JSX.Element {
  const [unit, setUnit] = useChoice("by", UNITS);
  const [grouping] = useChoice("group", GROUPINGS);
  const { has_inlines } = useProfile();
  const address = useAddress();
  // A failure here will show when the list is asked for in earnest.
  useEffect(() => void prepareLists(address).catch(() => {}), []);
  const functions = <Functions unit={unit} grouping={grouping} />;
  return (
    <nav
      class={address.has("second") ? "pane flat crowded" : "pane flat"}
      aria-label="Flat profile"
    >
      <div class="bar">
        <Search />
        <Select
          label="List"
          hint="What each row is"
          options={UNIT_OPTIONS.filter(({ value }) => value !== "inline" || has_inlines)}
          value={unit}
          onChange={setUnit}
        />
        <Select
          label="Group"
          hint="Group the rows"
          options={GROUPINGS.map((value) => ({
            value,
            label: value === "none" ? "No groups" : `By ${value}`,
          }))}
          value={grouping}
          onChange={(group) => go({ group, within: "" })}
        />
      </div>
      {grouping === "none" ? (
        functions
      ) : (
        <Split name="groups" direction="column" percent={30}>
          <Groups grouping={grouping} />
          {functions}
        </Split>
      )}
    </nav>
  );
}

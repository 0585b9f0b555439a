import { type ChangeEvent, useState } from "react";
import { reasonOf } from "../api/client";
import { type Int, parseInteger } from "../api/json";
import { announce } from "./action";

/** A mistake that the console finds before it asks the server. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** The whole number in a field, or undefined if it is blank. Such fields are text, since a number input rounds. */
export function integerIn<K extends string>(values: Record<NoInfer<K>, string>, field: K): Int | undefined {
  if (values[field].trim() === "") return undefined;
  const value = parseInteger(values[field]);
  if (value === undefined) throw new FieldError(field, "This must be a whole number.");
  return value;
}

type KeysOf<V, T> = { [K in keyof V]: V[K] extends T ? K : never }[keyof V];

export interface Form<V> {
  values: V;
  set: (changes: Partial<V>) => void;
  /** Props for a TextInput, Textarea, PasswordInput or NativeSelect. */
  text: (field: KeysOf<V, string>) => { value: string; error?: string; onChange: (event: ChangeEvent<{ value: string }>) => void };
  /** Props for an input whose onChange gives the value: Autocomplete, MultiSelect, TagsInput. */
  value: <K extends keyof V>(field: K) => { value: V[K]; error?: string; onChange: (value: V[K]) => void };
  /** Props for a Checkbox or Switch. */
  check: (field: KeysOf<V, boolean>) => { checked: boolean; error?: string; onChange: (event: ChangeEvent<HTMLInputElement>) => void };
  /** The part of a refusal that is about no field. */
  problem?: string;
  busy: boolean;
  /** Runs a change, which returns the sentence for its success. Resolves to whether it succeeded. */
  submit: (run: (values: V) => Promise<string | void>) => Promise<boolean>;
}

/**
 * What is typed, and what the server said against it. The API gives its reason as a sentence, so `about` says which
 * field a sentence means: the first whose pattern it matches. List only fields that are shown.
 */
export function useForm<V extends object>(initial: V, about: Partial<Record<keyof V, RegExp>> = {}): Form<V> {
  const [values, setValues] = useState(initial);
  const [errors, setErrors] = useState(new Map<PropertyKey, string>());
  const [busy, setBusy] = useState(false);
  const set = (changes: Partial<V>) => {
    setValues((old) => ({ ...old, ...changes }));
    setErrors((old) => new Map([...old].filter(([field]) => !(field in changes))));
  };
  const setOne = (field: keyof V, value: unknown) => set({ [field]: value } as Partial<V>);

  function place(error: unknown): Map<PropertyKey, string> {
    if (error instanceof AggregateError) return new Map(error.errors.flatMap((one) => [...place(one)]));
    if (error instanceof FieldError) return new Map([[error.field, error.message]]);
    const reason = reasonOf(error);
    const field = Object.entries<RegExp | undefined>(about).find(([, pattern]) => pattern?.test(reason))?.[0];
    return new Map([[field ?? "", reason]]);
  }

  return {
    values,
    set,
    busy,
    problem: errors.get(""),
    text: (field) => ({ value: values[field] as string, error: errors.get(field), onChange: (event) => setOne(field, event.target.value) }),
    value: (field) => ({ value: values[field], error: errors.get(field), onChange: (value) => setOne(field, value) }),
    check: (field) => ({
      checked: values[field] as boolean,
      error: errors.get(field),
      onChange: (event) => setOne(field, event.target.checked),
    }),
    async submit(run) {
      setBusy(true);
      setErrors(new Map());
      try {
        announce(await run(values));
        return true;
      } catch (error) {
        setErrors(place(error));
        return false;
      } finally {
        setBusy(false);
      }
    },
  };
}

/**
 * The shape that a Chinese locale file must have, given the English one. Chinese has one plural form, so it
 * leaves out the keys that end in _one.
 */
export type Translation<English> = {
  [Key in keyof English as Key extends `${string}_one` ? never : Key]: English[Key] extends string
    ? string
    : Translation<English[Key]>;
};

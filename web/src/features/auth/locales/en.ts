export default {
  name: "Name",
  password: "Password",
  passwordRule: "At least {{shortest}} characters.",
  repeat: "Repeat the password",
  mismatch: "The passwords differ.",
  ended: "Your sign-in has ended. Sign in again to go back to where you were.",
  setup: {
    title: "Set up Inquest",
    description: "Create the first account. It will administer this server.",
    action: "Create administrator",
    token: "Setup token",
    tokenHint: "The one that the server was started with.",
  },
  signIn: {
    title: "Sign in",
    description: "Watch an investigation, and see why it scored what it did.",
    action: "Sign in",
    otherQuestion: "New here?",
    otherLink: "Create an account",
  },
  register: {
    title: "Create an account",
    description: "A name and a password are all that it takes.",
    action: "Create account",
    otherQuestion: "Have an account?",
    otherLink: "Sign in",
  },
};

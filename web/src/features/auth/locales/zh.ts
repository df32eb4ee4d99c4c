import type { Translation } from "@/i18n/translation";
import type en from "./en";

export default {
  name: "用户名",
  password: "密码",
  passwordRule: "至少 {{shortest}} 个字符。",
  repeat: "确认密码",
  mismatch: "两次输入的密码不一致。",
  ended: "登录已失效。重新登录后将回到刚才的页面。",
  setup: {
    title: "初始化 Inquest",
    description: "创建第一个账号，它将成为此服务器的管理员。",
    action: "创建管理员",
    token: "初始化令牌",
    tokenHint: "即启动服务器时设置的令牌。",
  },
  signIn: {
    title: "登录",
    description: "查看调查全过程，看清每一分的由来。",
    action: "登录",
    otherQuestion: "还没有账号？",
    otherLink: "立即注册",
  },
  register: {
    title: "注册账号",
    description: "只需用户名和密码。",
    action: "注册",
    otherQuestion: "已有账号？",
    otherLink: "去登录",
  },
} satisfies Translation<typeof en>;

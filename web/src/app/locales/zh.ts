import type { Translation } from "@/i18n/translation";
import type en from "./en";

export default {
  skip: "跳到正文",
  navigation: "主导航",
  menu: "菜单",
  accountMenu: "账号",
  signOut: "退出登录",
  unreachable: "正在重新连接服务器，页面内容可能不是最新的。",
  newRun: "新建运行",
  groups: { benchmark: "评测", models: "模型", manage: "管理" },
  pages: {
    dashboard: "概览",
    runs: "运行记录",
    compare: "对比",
    scenarios: "场景",
    profiles: "模型配置",
    credentials: "凭据",
    settings: "个人设置",
    admin: "系统管理",
  },
  language: "语言",
  theme: "主题",
  themes: { system: "跟随系统", light: "浅色", dark: "深色" },
  useTheme: { system: "跟随系统主题", light: "浅色主题", dark: "深色主题" },
  palette: {
    open: "搜索",
    prompt: "跳转到页面、场景或运行",
    results: "搜索结果",
    nothing: "没有匹配的结果。",
  },
  notFound: {
    title: "页面不存在",
    summary: "此地址下没有内容",
    advice: "链接可能有误，或属于其他账号。",
    home: "返回概览",
  },
} satisfies Translation<typeof en>;

import type { Translation } from "@/i18n/translation";
import type en from "./en";

export default {
  title: "概览",
  newRun: "新建运行",
  runs: "运行总数",
  graded: "{{graded, number}} 个已评分",
  passRate: "通过率",
  passedOf: "{{graded, number}} 个中通过 {{passed, number}} 个",
  running: "运行中",
  queue_other: "{{queued, number}} 个排队 · 共 {{count, number}} 个槽位",
  stopped: "待继续",
  stoppedNote: "已暂停或已中断",
  outcomes: "结果分布",
  scores: "近期得分",
  scoresNote: "最近 {{shown}} 个运行的得分率，实心表示通过",
  recentRuns: "最近的运行",
  allRuns: "全部运行",
  recentBatches: "最近的批次",
  allBatches: "全部批次",
  batchRuns_other: "{{count, number}} 个运行",
  welcome: {
    title: "观看第一场事故调查",
    description: "每个场景都自带参考解（oracle）：一个脚本智能体，使用与模型完全相同的工具解决事故。",
    play: "运行参考解",
    note: "将运行 {{scenario}}，无需密钥。",
    next: "接下来，让模型上场",
    credential: {
      title: "1. 添加凭据",
      description: "API 密钥或订阅账号均可，本地服务通常不需要。",
      action: "前往凭据",
    },
    profile: {
      title: "2. 保存模型配置",
      description: "把模型、接口地址和参数保存为一份配置。",
      action: "前往模型配置",
    },
    run: { title: "3. 发起运行", description: "多个模型可共用同一组种子，便于配对比较。", action: "配置运行" },
  },
} satisfies Translation<typeof en>;

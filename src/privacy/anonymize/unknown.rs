//! Every word that is not known to be safe. This is what catches a name that no wording marks.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::is_nobody;
use super::{Kind, Span};
use crate::privacy::stock;
use crate::text::words::{is_among, is_wide};

/// Stock words that are also people's names.
const GIVEN_NAMES: &str = "chance don grace grant jan mark max may page will";
const FAMILY_NAMES: &str = "bean best black bloom blue branch case cross day field fields good key lang little long \
    power read short small strong white young";

/// What a job's own Chinese messages say about a failure. Chinese has no spaces, so these are looked for
/// anywhere, the longest first. None is a single character, since those are also parts of names.
const CHINESE: &str = "不存在 不支持 不正确 不能为空 不能 不足 不匹配 不一致 不合法 不可用 为空 主键 任务 作业 写入 分区 \
    创建 初始化 删除 加载 参数 发送 取消 同步 启动 失败 字段 字符串 密码 导入 导出 已存在 已经 异常 执行 找不到 拒绝 \
    接口 提交 插入 数据库 数据源 数据 文件 无效 无法 日期 时间 更新 服务器 服务 未知 未找到 权限 查询 校验 格式 没有 \
    消息 用户名 用户 登录 目录 类型 系统 线程 缺少 网络 获取 解析 认证 记录 请求 读取 调用 超时 超过 路径 转换 过期 \
    返回 连接 配置 重复 重试 错误 长度 非法 内存 溢出 空指针 处理 成功 检查 关闭 中断 主机 端口 地址 远程 强迫 现有";

/// `public` are the pieces that are safe by their form.
pub(super) fn find(text: &str, public: &[Span]) -> Vec<Span> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let letter = r"[\p{L}\p{N}\p{M}--\p{Han}]";
        Regex::new(&format!(r"\p{{Han}}+|\\[nrt]|\\u[0-9a-f]{{4}}|\B-[DX]|{letter}+(?:[_-]+{letter}+)*(?:'(?:s|t|re|ve|ll|m|d)\b)?"))
            .expect("a valid regex")
    });
    let words: Vec<_> = WORD.find_iter(text).collect();
    let mut spans = Vec::new();
    for (nth, found) in words.iter().enumerate() {
        let (word, start) = (found.as_str().split('\'').next().unwrap_or_default(), found.start());
        let beside = [nth.checked_sub(1), Some(nth + 1)].map(|own| {
            let is_next = |own: &&regex::Match| {
                matches!(text.get(own.end().min(found.end())..own.start().max(start)), Some(" "))
            };
            words.get(own?).filter(is_next).map(|own| own.as_str())
        });
        if word.starts_with(is_wide) {
            spans.extend(in_chinese(word, start));
        } else if is_person(word, beside) {
            spans.push((start..start + word.len(), Kind::Name));
        } else if !(word.starts_with(['\\', '-']) || is_nobody(word) || stock::is_word(found.as_str())) {
            let has_id = public.iter().any(|(own, _)| own.start < found.end() && start < own.end);
            spans.extend(in_name(word, start, has_id || is_jar(&text[found.end()..])));
        }
    }
    spans
}

/// Whether this is the rest of a jar's name, such as `.3.1-all.jar`.
fn is_jar(rest: &str) -> bool {
    let end =
        rest.bytes().take(60).take_while(|own| own.is_ascii_alphanumeric() || b"._-".contains(own)).count();
    rest.starts_with('.') && rest[..end].trim_end_matches('.').ends_with(".jar")
}

/// A name such as `sales_eu-2` goes as a whole. `in_parts`, its stock words stay, as they should
/// in a jar's name and around an id.
fn in_name(word: &str, start: usize, in_parts: bool) -> Vec<Span> {
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_safe =
        |part: &str| is_number(part) || (part.is_ascii() && part.len() <= 1) || stock::is_compound(part);
    let mut at = start;
    let parts = word.split(['_', '-']).map(|part| {
        at += part.len() + 1;
        (at - 1 - part.len()..at - 1, part)
    });
    let unknown: Vec<_> =
        parts.filter(|(_, part)| !is_safe(part)).map(|(range, _)| (range, Kind::Name)).collect();
    // `numbers` sees only those that stand alone.
    let hides_number =
        word.contains('_') && word.split(['_', '-']).any(|part| is_number(part) && part.len() > 5);
    if in_parts || (unknown.is_empty() && !hides_number) {
        unknown
    } else {
        vec![(start..start + word.len(), Kind::Name)]
    }
}

/// Whether a stock word is a person's name here, going by the words `beside` it.
fn is_person(word: &str, beside: [Option<&str>; 2]) -> bool {
    let is_capitalised = |own: &str| own.starts_with(char::is_uppercase) && own.ends_with(char::is_lowercase);
    let may_be_name = |own: &str| is_among(GIVEN_NAMES, own) || is_among(FAMILY_NAMES, own);
    let is_name = |own: &str| is_capitalised(own) && (may_be_name(own) || !stock::is_compound(own));
    let is_in_sentence = beside[0].is_some_and(|own| own.starts_with(char::is_lowercase))
        && !beside[1].is_some_and(|own| own.starts_with(|first: char| first.is_ascii_digit()));
    is_capitalised(word)
        && may_be_name(word)
        && (beside.into_iter().flatten().any(is_name) || (is_in_sentence && is_among(GIVEN_NAMES, word)))
}

fn in_chinese(run: &str, start: usize) -> Vec<Span> {
    let (mut spans, mut at) = (Vec::<Span>::new(), 0);
    while let Some(character) = run[at..].chars().next() {
        let known = CHINESE.split(' ').filter(|word| run[at..].starts_with(word)).map(str::len).max();
        let range = start + at..start + at + known.unwrap_or(character.len_utf8());
        at += range.len();
        match spans.last_mut() {
            _ if known.is_some() => {}
            Some((last, _)) if last.end == range.start => last.end = range.end,
            _ => spans.push((range, Kind::Name)),
        }
    }
    spans
}

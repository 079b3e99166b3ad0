//! Finds every word that is not known to be safe. This catches the names that nothing around them gives away.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::names_nobody;
use super::{Piece, PieceKind};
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
pub(super) fn find(text: &str, public: &[Piece]) -> Vec<Piece> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let letter = r"[\p{L}\p{N}\p{M}--\p{Han}]";
        Regex::new(&format!(r"\p{{Han}}+|\\[nrt]|\\u[0-9a-f]{{4}}|\B-[DX]|{letter}+(?:[_-]+{letter}+)*(?:'(?:s|t|re|ve|ll|m|d)\b)?"))
            .expect("a valid regex")
    });
    let words: Vec<_> = WORD.find_iter(text).collect();
    let mut pieces = Vec::new();
    for (nth, found) in words.iter().enumerate() {
        let (word, start) = (found.as_str().split('\'').next().unwrap_or_default(), found.start());
        let beside = [nth.checked_sub(1), Some(nth + 1)].map(|index| {
            let is_next = |neighbour: &&regex::Match| {
                matches!(text.get(neighbour.end().min(found.end())..neighbour.start().max(start)), Some(" "))
            };
            words.get(index?).filter(is_next).map(|neighbour| neighbour.as_str())
        });
        if word.starts_with(is_wide) {
            pieces.extend(in_chinese(word, start));
        } else if is_person(word, beside) {
            pieces.push((start..start + word.len(), PieceKind::Name));
        } else if !(word.starts_with(['\\', '-']) || names_nobody(word) || stock::is_word(found.as_str())) {
            let has_id = public.iter().any(|(piece, _)| piece.start < found.end() && start < piece.end);
            pieces.extend(in_name(word, start, has_id || is_jar(&text[found.end()..])));
        }
    }
    pieces
}

/// Whether this is the rest of a jar's name, such as `.3.1-all.jar`.
fn is_jar(rest: &str) -> bool {
    let end = rest
        .bytes()
        .take(60)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte))
        .count();
    rest.starts_with('.') && rest[..end].trim_end_matches('.').ends_with(".jar")
}

/// A name such as `sales_eu-2` is replaced as a whole. With `in_parts`, only its unknown parts are, which keeps
/// a jar's name or an id readable.
fn in_name(word: &str, start: usize, in_parts: bool) -> Vec<Piece> {
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_safe =
        |part: &str| is_number(part) || (part.is_ascii() && part.len() <= 1) || stock::is_compound(part);
    let mut at = start;
    let parts = word.split(['_', '-']).map(|part| {
        at += part.len() + 1;
        (at - 1 - part.len()..at - 1, part)
    });
    let unknown: Vec<_> =
        parts.filter(|(_, part)| !is_safe(part)).map(|(range, _)| (range, PieceKind::Name)).collect();
    // `numbers` sees only those that stand alone.
    let hides_number =
        word.contains('_') && word.split(['_', '-']).any(|part| is_number(part) && part.len() > 5);
    if in_parts || (unknown.is_empty() && !hides_number) {
        unknown
    } else {
        vec![(start..start + word.len(), PieceKind::Name)]
    }
}

/// Whether a stock word is a person's name here, going by the words `beside` it.
fn is_person(word: &str, beside: [Option<&str>; 2]) -> bool {
    let is_capitalised =
        |word: &str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    let may_be_name = |word: &str| is_among(GIVEN_NAMES, word) || is_among(FAMILY_NAMES, word);
    let is_name = |word: &str| is_capitalised(word) && (may_be_name(word) || !stock::is_compound(word));
    let is_in_sentence = beside[0].is_some_and(|previous| previous.starts_with(char::is_lowercase))
        && !beside[1].is_some_and(|next| next.starts_with(|first: char| first.is_ascii_digit()));
    is_capitalised(word)
        && may_be_name(word)
        && (beside.into_iter().flatten().any(is_name) || (is_in_sentence && is_among(GIVEN_NAMES, word)))
}

fn in_chinese(run: &str, start: usize) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::<Piece>::new(), 0);
    while let Some(character) = run[at..].chars().next() {
        let known = CHINESE.split(' ').filter(|word| run[at..].starts_with(word)).map(str::len).max();
        let range = start + at..start + at + known.unwrap_or(character.len_utf8());
        at += range.len();
        match pieces.last_mut() {
            _ if known.is_some() => {}
            Some((last, _)) if last.end == range.start => last.end = range.end,
            _ => pieces.push((range, PieceKind::Name)),
        }
    }
    pieces
}

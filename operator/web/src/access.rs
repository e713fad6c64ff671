//! Who is asking, and whether the cluster lets them. Sonde has no permissions of its own.

use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use kube::api::PostParams;
use kube::{Api, Client};
use sonde_crds::{TOKEN_HEADER, VIEWER_ACCOUNT, WEB_AUDIENCE};

use crate::problem::Problem;

/// Passes a caller who may get the Dataset, or who holds a token of its namespace's viewer account.
pub async fn may_read(client: &Client, headers: &HeaderMap, namespace: &str, name: &str) -> Result<(), Problem> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let (user, is_allowed) = if let Some(token) = header(TOKEN_HEADER) {
        let user = identify(client, token, Some(WEB_AUDIENCE)).await?;
        let is_viewer = user.username == Some(format!("system:serviceaccount:{namespace}:{VIEWER_ACCOUNT}"));
        (user, is_viewer)
    } else {
        let token =
            header(AUTHORIZATION.as_str()).and_then(|header| header.strip_prefix("Bearer ")).ok_or_else(unknown)?;
        let user = identify(client, token, None).await?;
        let is_allowed = may_get(client, user.clone(), namespace, name).await?;
        (user, is_allowed)
    };
    let user = user.username.unwrap_or_default();
    tracing::info!(user, namespace, dataset = name, is_allowed, "report asked for");
    let refusal =
        || Problem(StatusCode::FORBIDDEN, format!("{user} may not read Dataset {name:?} in namespace {namespace:?}"));
    is_allowed.then_some(()).ok_or_else(refusal)
}

fn unknown() -> Problem {
    Problem(StatusCode::UNAUTHORIZED, "send a valid Kubernetes token as a bearer token".into())
}

async fn identify(client: &Client, token: &str, audience: Option<&str>) -> Result<UserInfo, Problem> {
    let token = Some(token.trim()).filter(|token| !token.is_empty()).ok_or_else(unknown)?;
    let spec = TokenReviewSpec {
        token: Some(token.to_owned()),
        audiences: audience.map(|audience| vec![audience.to_owned()]),
    };
    let review = Api::all(client.clone())
        .create(&PostParams::default(), &TokenReview { spec, ..TokenReview::default() })
        .await?;
    let status = review.status.filter(|status| status.authenticated == Some(true)).ok_or_else(unknown)?;
    let is_for_us = audience.is_none_or(|audience| status.audiences.iter().flatten().any(|own| own == audience));
    status.user.filter(|_| is_for_us).ok_or_else(unknown)
}

async fn may_get(client: &Client, user: UserInfo, namespace: &str, name: &str) -> Result<bool, Problem> {
    let resource = ResourceAttributes {
        group: Some("sonde.dev".into()),
        resource: Some("datasets".into()),
        verb: Some("get".into()),
        namespace: Some(namespace.to_owned()),
        name: Some(name.to_owned()),
        ..ResourceAttributes::default()
    };
    let UserInfo { extra, groups, uid, username } = user;
    let spec = SubjectAccessReviewSpec {
        extra,
        groups,
        uid,
        user: username,
        resource_attributes: Some(resource),
        non_resource_attributes: None,
    };
    let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
    Ok(Api::all(client.clone())
        .create(&PostParams::default(), &review)
        .await?
        .status
        .is_some_and(|status| status.allowed))
}

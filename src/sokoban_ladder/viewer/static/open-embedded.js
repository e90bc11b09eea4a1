/* global byId, viewer, followLink */

viewer.show(JSON.parse(byId("presentation").textContent));
followLink();
